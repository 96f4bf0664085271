import type { CallOptions, KubeClient } from './client';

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

/** Hands over each item of a paged list, and returns the version to watch from. */
export async function listEach<T = KubeObject>(
  client: KubeClient,
  path: string,
  options: CallOptions,
  onItem: (item: T) => void,
): Promise<string> {
  let token: string | undefined;
  for (;;) {
    const page = await client.get<Page<T>>(path, {
      ...options,
      query: {
        ...options.query,
        ...(token && { resourceVersion: undefined }),
        limit: PAGE_SIZE,
        continue: token,
      },
    });
    for (const item of page.items ?? []) onItem(item);
    token = page.metadata.continue;
    if (!token) return page.metadata.resourceVersion;
  }
}
