{{- if include "gatehouse.webhook" . }}
{{- $name := printf "%s-webhook" (include "gatehouse.name" .) }}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
{{- $certManager := .Values.webhook.certManager }}
{{- $caBundle := "" }}
apiVersion: v1
kind: Service
metadata: {{- include "gatehouse.metadata" (list . "-webhook") | nindent 2 }}
spec:
  selector: {{- include "gatehouse.selector" . | nindent 4 }}
  ports:
    - { name: webhook, port: 443, targetPort: webhook }
{{- if $certManager.enabled }}
{{- if not $certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "gatehouse.metadata" (list . "-webhook") | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "gatehouse.metadata" (list . "-webhook") | nindent 2 }}
spec:
  secretName: {{ $name }}
  dnsNames: [{{ $host }}]
  issuerRef: {{ $certManager.issuerRef | default (dict "kind" "Issuer" "name" $name) | toJson }}
{{- else }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $name).data }}
{{- if not $data }}
{{- $authority := genCA "gatehouse-webhook" 3650 }}
{{- $issued := genSignedCert "gatehouse-webhook-server" nil (list $host) 3650 $authority }}
{{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $issued.Cert) "tls.key" (b64enc $issued.Key) }}
{{- end }}
{{- $caBundle = get $data "ca.crt" }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata: {{- include "gatehouse.metadata" (list . "-webhook") | nindent 2 }}
data: {{- toYaml $data | nindent 2 }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ include "gatehouse.globalName" . }}
  labels: {{- include "gatehouse.labels" . | nindent 4 }}
  {{- if $certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  - name: active-label.gatehouse.dev
    admissionReviewVersions: [v1]
    # An outage of Gatehouse must never stop a cluster.
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    clientConfig:
      service: { name: {{ $name }}, namespace: {{ quote .Release.Namespace }}, path: /mutate-workload }
      {{- with $caBundle }}
      caBundle: {{ . }}
      {{- end }}
    rules:
      - { apiGroups: [kueue.x-k8s.io], apiVersions: ['*'], resources: [workloads], operations: [CREATE] }
    {{- with .Values.namespaces }}
    namespaceSelector:
      matchExpressions:
        - { key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }} }
    {{- end }}
{{- end }}
