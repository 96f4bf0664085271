import { useCallback, useState } from 'react';

/** State that goes back to `initial` in the very render in which `key` changes. */
export function useKeyedState<T>(key: string, initial: T): [T, (value: T) => void] {
  const [state, setState] = useState({ key, value: initial });
  if (state.key !== key) setState({ key, value: initial });
  return [
    state.key === key ? state.value : initial,
    useCallback((value: T) => setState({ key, value }), [key]),
  ];
}
