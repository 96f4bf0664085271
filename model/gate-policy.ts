import { GATE_PERMISSION } from './gate-catalog';
import { ADMISSION_GATED_BY } from './names';

const POLICY_NAME = 'gatehouse-protected-gates';

/** The kinds that Kueue reads admission gates from. */
const GATED_RESOURCES: Record<string, string[]> = {
  '': ['pods'],
  batch: ['jobs'],
  apps: ['deployments', 'statefulsets'],
  'jobset.x-k8s.io': ['jobsets'],
  'kubeflow.org': ['tfjobs', 'pytorchjobs', 'xgboostjobs', 'paddlejobs', 'jaxjobs', 'mpijobs'],
  'trainer.kubeflow.org': ['trainjobs'],
  'ray.io': ['rayjobs', 'rayclusters', 'rayservices'],
  'workload.codeflare.dev': ['appwrappers'],
  'sparkoperator.k8s.io': ['sparkapplications'],
  'leaderworkerset.x-k8s.io': ['leaderworkersets'],
};

const annotated = (object: string) =>
  `has(${object}.metadata.annotations) && '${ADMISSION_GATED_BY}' in ${object}.metadata.annotations`;
const scheduled = (object: string) => `request.kind.kind == 'Pod' && has(${object}.spec.schedulingGates)`;

const gatesOf = (object: string) => [
  {
    name: `${object}Scheduling`,
    expression: `${scheduled(object)} ? ${object}.spec.schedulingGates.map(gate, gate.name) : []`,
  },
  {
    name: `${object}Admission`,
    expression: `${annotated(object)} ? ${object}.metadata.annotations['${ADMISSION_GATED_BY}'].split(',').map(name, name.trim()) : []`,
  },
];

/** One expression per gate: a loop over them all would pass the cost limit of an expression at the third check. */
function validation(gate: string) {
  const { group, resource, verb } = GATE_PERMISSION;
  const kept = (list: string) =>
    `(!('${gate}' in variables.oldObject${list}) || '${gate}' in variables.object${list})`;
  return {
    expression: `(${kept('Scheduling')} && ${kept('Admission')}) || authorizer.group('${group}').resource('${resource}').namespace(request.namespace).name('${gate}').check('${verb}').allowed()`,
    message: `The gate ${gate} is protected: removing it needs the verb ${verb} on ${resource}.${group} with that name.`,
    reason: 'Forbidden',
  };
}

/** Makes the API server itself ask for the permission. The names must be valid gate names. */
export function gatePolicy(protectedGates: readonly string[]): object[] {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name: POLICY_NAME };
  const resourceRules = Object.entries(GATED_RESOURCES).map(([group, resources]) => ({
    apiGroups: [group],
    apiVersions: ['*'],
    operations: ['UPDATE'],
    resources,
  }));
  const spec = {
    failurePolicy: 'Fail',
    matchConstraints: { resourceRules },
    matchConditions: [
      { name: 'had-gates', expression: `(${scheduled('oldObject')}) || (${annotated('oldObject')})` },
    ],
    variables: [...gatesOf('oldObject'), ...gatesOf('object')],
    validations: protectedGates.map(validation),
  };
  return [
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: POLICY_NAME, validationActions: ['Deny'] },
    },
  ];
}
