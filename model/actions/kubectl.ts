import type { Change } from '../api/actions';
import { FIELD_MANAGER } from '../names';
import { apiGroup, resourcePath, type ResourceType } from '../resources';

export const shellWord = (word: string) =>
  /^[\w./:=@,+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** The same write, with the same guards, for a POSIX shell. */
export function kubectlCommand(change: Change, type: ResourceType): string {
  const group = apiGroup(type.apiVersion);
  const resource = group ? `${type.plural}.${type.apiVersion.slice(group.length + 1)}.${group}` : type.plural;
  const body = JSON.stringify(change.body);
  const command = (...words: string[]) => ['kubectl', ...words].map(shellWord).join(' ');
  const fedTo = (...words: string[]) => `printf %s ${shellWord(body)} | ${command(...words, '-f', '-')}`;
  if (change.verb === 'create') return fedTo('create');
  // Only the raw form of `kubectl delete` takes a UID precondition.
  if (change.verb === 'delete')
    return fedTo('delete', '--raw', resourcePath(type, change.namespace, change.name));
  const wait =
    change.after &&
    `${command('wait', `${resource}/${change.after}`, `--namespace=${change.namespace}`, '--for=condition=Finished')} && `;
  return (
    (wait ?? '') +
    command(
      'patch',
      `${resource}/${change.name}`,
      ...(type.namespaced ? [`--namespace=${change.namespace}`] : []),
      ...(change.subresource ? [`--subresource=${change.subresource}`] : []),
      // Whose hold it is depends on the field manager.
      ...(change.kind === 'Workload' ? [`--field-manager=${FIELD_MANAGER}`] : []),
      `--type=${change.patchType}`,
      '-p',
      body,
    )
  );
}
