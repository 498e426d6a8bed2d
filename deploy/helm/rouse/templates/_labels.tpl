{{/* Takes a list of the root context and a role. */}}
{{- define "rouse.labels" -}}
app.kubernetes.io/name: rouse
app.kubernetes.io/instance: {{ (first .).Release.Name }}
app.kubernetes.io/component: {{ last . }}
{{- end }}
