{{- if eq .Values.machines.namespace .Release.Namespace }}
{{- fail "machines.namespace must differ from the hub's own: whoever makes pods in a namespace can read its Secrets" }}
{{- end }}
{{- if .Values.machines.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Values.machines.namespace }}
  labels:
    # Setting up a pod's firewall takes NET_ADMIN, which the baseline level forbids.
    pod-security.kubernetes.io/enforce: {{ eq .Values.machines.firewall "both" | ternary "privileged" "baseline" }}
  annotations:
    # Machines' disks hold people's work.
    helm.sh/resource-policy: keep
---
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  annotations: {{ toJson .Values.serviceAccountAnnotations }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Values.machines.namespace }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, create, delete]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, create, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Values.machines.namespace }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }} }
subjects:
  - { kind: ServiceAccount, name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }} }
