const apiGroup = 'rbac.authorization.k8s.io';
const apiVersion = `${apiGroup}/v1`;

export const TENANT_RESOURCES = ['jobs', 'pods', 'pods/log', 'events', 'workloads', 'localqueues'];

let roles = 0;

/** A Role and then its binding; a ClusterRole without `namespace`. `subject` is a user's name or `{ group }`. */
export function allow(subject, namespace, resources = TENANT_RESOURCES, verbs = ['get', 'list', 'patch']) {
  const kind = namespace ? 'Role' : 'ClusterRole';
  const metadata = { name: `granted-${++roles}`, namespace };
  const who = subject.group ? { kind: 'Group', name: subject.group } : { kind: 'User', name: subject };
  return [
    { apiVersion, kind, metadata, rules: [{ apiGroups: ['*'], resources, verbs }] },
    {
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup, kind, name: metadata.name },
      subjects: [{ apiGroup, ...who }],
    },
  ];
}

export async function serviceAccountToken(sandbox, namespace, name) {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  return (await sandbox.client.create(path, { spec: {} })).status.token;
}

/** Refuses every change to the Job of this name, and tells as whom it came: `[user groups person]`. */
export function echoUserPolicy(name) {
  const common = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name } };
  const parts = [
    'request.userInfo.username',
    "request.userInfo.groups.filter(group, group != 'system:authenticated').join(',')",
    "request.userInfo.?extra[?'gatehouse.dev/user'].orValue([]).join(',')",
  ];
  const rule = {
    apiGroups: ['batch'],
    apiVersions: ['v1'],
    operations: ['UPDATE'],
    resources: ['jobs'],
    resourceNames: [name],
  };
  const spec = {
    matchConstraints: { resourceRules: [rule] },
    validations: [{ expression: 'false', messageExpression: `'[' + ${parts.join(" + ' ' + ")} + ']'` }],
  };
  return [
    { ...common, kind: 'ValidatingAdmissionPolicy', spec },
    {
      ...common,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: name, validationActions: ['Deny'] },
    },
  ];
}
