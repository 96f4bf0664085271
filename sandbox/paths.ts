import { apiRoot } from '@/model/resources';

interface Addressed {
  apiVersion: string;
  kind: string;
  metadata?: { name?: string; namespace?: string };
}

export const pluralOf = (kind: string) => kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se') + 's';

export function collectionOf({ apiVersion, kind, metadata }: Addressed): string {
  const namespace = metadata?.namespace ? `/namespaces/${metadata.namespace}` : '';
  return `${apiRoot(apiVersion)}${namespace}/${pluralOf(kind)}`;
}

export const pathOf = (object: Addressed) => `${collectionOf(object)}/${object.metadata?.name}`;
