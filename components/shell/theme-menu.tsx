'use client';

import { Monitor, Moon, Sun } from 'lucide-react';
import { useState } from 'react';
import { IconButton } from '../ui/button';
import { Menu, MenuChoice } from '../ui/menu';
import { applyTheme, type Theme, THEMES } from './theme';

const LOOKS = {
  system: { label: 'System', icon: Monitor },
  light: { label: 'Light', icon: Sun },
  dark: { label: 'Dark', icon: Moon },
};

export function ThemeMenu({ initial }: { initial: Theme }) {
  const [theme, setTheme] = useState(initial);
  return (
    <Menu trigger={<IconButton icon={LOOKS[theme].icon} label="Theme" />}>
      <MenuChoice
        value={theme}
        options={THEMES.map((value) => ({ value, label: LOOKS[value].label }))}
        onChange={(chosen) => {
          setTheme(chosen);
          applyTheme(chosen);
        }}
      />
    </Menu>
  );
}
