export const NOTES = {
  'managed-by-label-ignored': {
    label: 'Ignored label',
    explanation:
      'The label batch.kubernetes.io/managed-by does nothing. Only spec.managedBy hands a Job to another controller.',
  },
  'two-controllers': {
    label: 'Two controllers',
    explanation:
      'The built-in controller writes the status of this Job, which belongs to another. The work may run twice.',
  },
  'active-label-unenforced': {
    label: 'Label not enforced',
    explanation: 'The label kueue.x-k8s.io/active says false, but no Workload of this job is inactive.',
  },
  'admission-gate-ignored': {
    label: 'Gate not enforced',
    explanation:
      'It names an admission gate, but this Kueue treats it like any other job. The gate needs Kueue 0.19, or the feature AdmissionGatedBy.',
  },
  preempted: {
    label: 'Preempted',
    explanation: 'Kueue took its quota for another job, and has not admitted it again.',
  },
} as const;

export type Note = keyof typeof NOTES;
