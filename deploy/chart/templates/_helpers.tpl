{{- define "gatehouse.name" -}}
{{- ternary .Release.Name (printf "%s-gatehouse" .Release.Name) (contains "gatehouse" .Release.Name) | trunc 54 | trimSuffix "-" -}}
{{- end }}

{{/* For objects outside the release's namespace, where two releases of one name must not collide. */}}
{{- define "gatehouse.globalName" -}}
{{ include "gatehouse.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "gatehouse.selector" -}}
app.kubernetes.io/name: gatehouse
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "gatehouse.labels" -}}
{{ include "gatehouse.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes a list: the root, and a suffix for the name. */}}
{{- define "gatehouse.metadata" -}}
{{- $root := first . -}}
name: {{ include "gatehouse.name" $root }}{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels: {{- include "gatehouse.labels" $root | nindent 2 }}
{{- end }}

{{/* These five are "true" or empty. */}}
{{- define "gatehouse.controller" -}}
{{- if and .Values.controller.enabled (not .Values.readOnly) }}true{{ end -}}
{{- end }}

{{- define "gatehouse.webhook" -}}
{{- if and .Values.webhook.enabled (include "gatehouse.controller" .) }}true{{ end -}}
{{- end }}

{{- define "gatehouse.metrics" -}}
{{- if or .Values.metrics.enabled .Values.metrics.serviceMonitor.enabled }}true{{ end -}}
{{- end }}

{{- define "gatehouse.signOuts" -}}
{{- if or (ne .Values.auth.mode "proxy") .Values.auth.proxy.signOutUrl }}true{{ end -}}
{{- end }}

{{- define "gatehouse.delegates" -}}
{{- if and (ne .Values.auth.mode "token") (not .Values.auth.impersonateAnyone) }}true{{ end -}}
{{- end }}

{{- define "gatehouse.delegateUser" }}gatehouse:delegate{{ end }}

{{- define "gatehouse.leaseNamespace" -}}
{{ .Values.controller.leaseNamespace | default (first .Values.namespaces) | default .Release.Namespace }}
{{- end }}

{{- define "gatehouse.publicUrl" -}}
{{- if .Values.publicUrl -}}
{{ .Values.publicUrl }}
{{- else if and .Values.ingress.enabled .Values.ingress.tlsSecret -}}
https://{{ .Values.ingress.host }}
{{- end -}}
{{- end }}
