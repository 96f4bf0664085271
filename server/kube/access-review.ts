import type { KubeClient } from './client';

export interface Permission {
  verb: string;
  group: string;
  resource: string;
  subresource?: string | undefined;
  namespace: string;
  name?: string | undefined;
}

/** Whether whoever the client acts as has the permission. */
export async function isAllowed(client: KubeClient, resourceAttributes: Permission): Promise<boolean> {
  const review = await client.create<{ status?: { allowed?: boolean } }>(
    '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    {
      spec: { resourceAttributes },
    },
  );
  return review.status?.allowed === true;
}

export function describePermission({ verb, group, resource, subresource, namespace }: Permission): string {
  return `${verb} ${resource}${group && `.${group}`}${subresource ? `/${subresource}` : ''}${namespace && ` in ${namespace}`}`;
}

/** The name that the API server knows the client by. */
export async function whoAmI(client: KubeClient): Promise<string | undefined> {
  const review = await client.create<{ status?: { userInfo?: { username?: string } } }>(
    '/apis/authentication.k8s.io/v1/selfsubjectreviews',
    {
      apiVersion: 'authentication.k8s.io/v1',
      kind: 'SelfSubjectReview',
    },
  );
  return review.status?.userInfo?.username;
}
