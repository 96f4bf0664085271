{{- /* Gatehouse has no right to change a job. Actions run with the user's token, or by impersonation. */ -}}
{{- define "gatehouse.namespacedRules" }}
- { apiGroups: [batch], resources: [jobs], verbs: [get, list, watch] }
- { apiGroups: [''], resources: [pods], verbs: [list, watch] }
- { apiGroups: [''], resources: [events], verbs: [list, watch{{ if not .Values.readOnly }}, create{{ end }}] }
- { apiGroups: [kueue.x-k8s.io], resources: [workloads, localqueues], verbs: [get, list, watch] }
{{- range $group, $resources := .Values.ownerKinds }}
{{- if $resources }}
- { apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: [get, list, watch] }
{{- end }}
{{- end }}
{{- if include "gatehouse.controller" . }}
- { apiGroups: [kueue.x-k8s.io], resources: [workloads, workloads/status], verbs: [patch] }
{{- end }}
{{- end }}

{{- define "gatehouse.clusterRules" }}
- apiGroups: [kueue.x-k8s.io]
  resources: [clusterqueues, cohorts, resourceflavors, admissionchecks, workloadpriorityclasses]
  verbs: [list, watch]
- { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
{{- if eq .Values.auth.mode "token" }}
- { apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create] }
{{- else }}
- { apiGroups: [''], resources: [users], verbs: [impersonate], resourceNames: {{ toJson .Values.auth.onlyUsers }} }
- { apiGroups: [''], resources: [groups], verbs: [impersonate], resourceNames: {{ toJson .Values.auth.onlyGroups }} }
{{- end }}
{{- if not .Values.namespaces }}
- { apiGroups: [''], resources: [namespaces], verbs: [list] }
{{- include "gatehouse.namespacedRules" . }}
{{- end }}
{{- end }}

{{- define "gatehouse.leaseRules" }}
- { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [gatehouse-controller], verbs: [get, list, watch{{ if include "gatehouse.controller" . }}, patch{{ end }}] }
{{- if include "gatehouse.controller" . }}
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
{{- end }}
{{- end }}

{{- /* A role and its binding. Takes root, rules, and optionally namespace and suffix. */ -}}
{{- define "gatehouse.grant" }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $name := print (include "gatehouse.globalName" .root) (.suffix | default "") }}
{{- $metadata := dict "name" $name "labels" (include "gatehouse.labels" .root | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- include .rules .root | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ include "gatehouse.name" .root }}, namespace: {{ quote .root.Release.Namespace }} }
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata: {{- include "gatehouse.metadata" (list . "") | nindent 2 }}
{{- include "gatehouse.grant" (dict "root" . "rules" "gatehouse.clusterRules") }}
{{- include "gatehouse.grant" (dict "root" . "rules" "gatehouse.leaseRules" "namespace" (include "gatehouse.leaseNamespace" .) "suffix" "-lease") }}
{{- range .Values.namespaces }}
{{- include "gatehouse.grant" (dict "root" $ "rules" "gatehouse.namespacedRules" "namespace" .) }}
{{- end }}
