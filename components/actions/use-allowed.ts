import { type ActionName, type AllowedActions, EVERYWHERE } from '@/model/api/actions';
import { useApi, useCanAct } from '../live/hooks';

/** A right that is granted or withdrawn reaches the buttons within this time. */
export const RIGHTS_REFRESH_MS = 5000;

/**
 * Whether to show an action's button: the user has its right in one of these namespaces, or without them in any.
 * False until that is known.
 */
export function useAllowed() {
  const canAct = useCanAct();
  const { data } = useApi<AllowedActions>('/actions/allowed', {
    everyMs: RIGHTS_REFRESH_MS,
    enabled: canAct,
  });
  return (action: ActionName, namespaces?: readonly string[]): boolean =>
    canAct &&
    (data?.[action] ?? []).some((place) =>
      namespaces
        ? namespaces.some((wanted) => wanted === place || (place === EVERYWHERE && wanted !== ''))
        : true,
    );
}
