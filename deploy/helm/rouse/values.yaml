# The hub's image, built from deploy/Dockerfile.
image: ""
imagePullSecrets: []

# The hub's public address, such as https://rouse.example.com.
url: ""

# A Secret whose keys become variables. It must have DATABASE_URL, REDIS_URL, ROUSE_SECRET_KEY and ROUSE_TOKEN.
# Model keys, platform credentials and S3 keys belong there too.
secretName: rouse

# Any other settings, such as ROUSE_MODEL.
env: {}

# Where snapshots, caches, checkpoints and attachments are kept. Give one of the two.
objectStore:
  # s3://BUCKET[/PREFIX]
  url: ""
  # A ReadWriteMany volume claim.
  claimName: ""

serviceAccountAnnotations: {}

web:
  replicas: 2
  resources:
    requests: { cpu: 250m, memory: 512Mi }

worker:
  replicas: 2
  resources:
    requests: { cpu: 500m, memory: 1Gi }

ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecretName: ""

machines:
  # Built from core/machines/base-system/. Give each build a tag of its own.
  image: ""
  # One for each hub: a hub puts machines that it does not know to sleep.
  namespace: rouse-machines
  createNamespace: true
  storageClass: ""
  runtimeClass: ""
  # both: a network policy, and a firewall in each pod. policy: the network policy alone.
  firewall: both
  # The share of a machine's CPU and memory that its pod requests.
  reserve: 0.25
  # Added to each pod's spec: nodeSelector, tolerations, imagePullSecrets.
  podSpec: {}
