'use client';

import { LogOut } from 'lucide-react';
import { useStatus } from '../live/hooks';
import { withBase } from '../live/urls';
import { IconButton } from '../ui/button';

export function Account() {
  const user = useStatus()?.user;
  if (!user) return null;
  return (
    <form
      method="post"
      action={withBase('/auth/sign-out')}
      className="ml-1 flex items-center gap-1 sm:border-l sm:pl-3"
    >
      <span title={user} className="max-w-44 truncate text-muted max-md:hidden">
        {user}
      </span>
      <IconButton type="submit" icon={LogOut} label="Sign out" />
    </form>
  );
}
