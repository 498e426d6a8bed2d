{{- if eq (empty .Values.objectStore.url) (empty .Values.objectStore.claimName) }}
{{- fail "Set either objectStore.url or objectStore.claimName" }}
{{- end }}
{{- $machines := .Values.machines }}
{{- $env := merge (deepCopy .Values.env) (dict
  "ROUSE_URL" (required "Set url to the hub's public address" .Values.url)
  "ROUSE_OBJECT_STORE" (.Values.objectStore.url | default "/objects")
  "ROUSE_MACHINES" "kubernetes"
  "ROUSE_KUBERNETES_IMAGE" (required "Set machines.image" $machines.image)
  "ROUSE_KUBERNETES_NAMESPACE" $machines.namespace
  "ROUSE_KUBERNETES_STORAGE_CLASS" $machines.storageClass
  "ROUSE_KUBERNETES_RUNTIME_CLASS" $machines.runtimeClass
  "ROUSE_KUBERNETES_FIREWALL" $machines.firewall
  "ROUSE_KUBERNETES_RESERVE" $machines.reserve
  "ROUSE_KUBERNETES_POD_SPEC" (toJson $machines.podSpec)
) }}
{{- range $role := list "web" "worker" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $role }}
spec:
  replicas: {{ (get $.Values $role).replicas }}
  selector:
    matchLabels: {{- include "rouse.labels" (list $ $role) | nindent 6 }}
  template:
    metadata:
      labels: {{- include "rouse.labels" (list $ $role) | nindent 8 }}
    spec:
      serviceAccountName: {{ $.Release.Name }}
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      # A Service named after the release would add variables that begin with ROUSE_.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: hub
          image: {{ required "Set image" $.Values.image | quote }}
          args: [serve, --role, {{ $role }}]
          envFrom:
            - secretRef: { name: {{ $.Values.secretName | quote }} }
          env:
            {{- /* Named one by one, so that a pod does not start without them and make up its own. */}}
            {{- range list "DATABASE_URL" "REDIS_URL" "ROUSE_SECRET_KEY" "ROUSE_TOKEN" }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef: { name: {{ $.Values.secretName | quote }}, key: {{ . }} }
            {{- end }}
            {{- range $name, $value := $env }}
            - name: {{ $name }}
              value: {{ $value | quote }}
            {{- end }}
          ports:
            - { name: http, containerPort: 3000 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          resources: {{ toJson (get $.Values $role).resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- if $.Values.objectStore.claimName }}
            - { name: objects, mountPath: /objects }
            {{- end }}
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        {{- with $.Values.objectStore.claimName }}
        - name: objects
          persistentVolumeClaim: { claimName: {{ . | quote }} }
        {{- end }}
{{- end }}
