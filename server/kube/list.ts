import type { CallOptions, KubeClient } from './client';
import { KubeError } from './kube-error';

export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: { name: string; namespace?: string; uid: string; resourceVersion: string };
}

interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[] | null;
}

const PAGE_SIZE = 500;

/** The version that a list would be at now. */
export async function currentVersion(
  client: KubeClient,
  path: string,
  options: CallOptions,
): Promise<string> {
  const page = await client.get<Page<unknown>>(path, { ...options, query: { ...options.query, limit: 1 } });
  return page.metadata.resourceVersion;
}

/** Hands over each item of a paged list, and returns the version to watch from. */
export async function listEach<T = KubeObject>(
  client: KubeClient,
  path: string,
  { unpaged, ...options }: CallOptions & { unpaged?: boolean },
  onItem: (item: T) => void,
): Promise<string> {
  let token: string | undefined;
  for (;;) {
    const page = await client.get<Page<T>>(path, {
      ...options,
      query: {
        ...options.query,
        ...(token && { resourceVersion: undefined }),
        limit: unpaged ? undefined : PAGE_SIZE,
        continue: token,
      },
    });
    // Any other JSON must not pass for an empty list.
    if (!page.metadata?.resourceVersion) throw new KubeError(0, `The answer for ${path} is not a list`);
    for (const item of page.items ?? []) onItem(item);
    token = page.metadata.continue;
    if (!token) return page.metadata.resourceVersion;
  }
}
