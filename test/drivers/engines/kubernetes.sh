# One real node. Its network plugin enforces no policy, and its volumes are folders.
export KUBECONFIG=$scratch/admin.conf ROUSE_KUBERNETES_IMAGE=localhost/rouse-machine:test
PATH=$programs:$PATH
# Pods reach the API server at its Service's address, which is simply the node's own here.
node=10.96.0.1
ip address add $node/32 dev lo
echo "$node node" >>/etc/hosts

image=$cache/machine-$(cat "$here"/../../core/machines/base-system/{Dockerfile,packages,customize.sh} | sha256sum | head -c 12).tar
source "$here/engines/podman-storage.sh"
if [[ ! -e $image ]]; then
  podman build --quiet --network=host --tag $ROUSE_KUBERNETES_IMAGE "$here/../../core/machines/base-system"
  podman build --quiet --tag localhost/pause:test - <<<"FROM $ROUSE_KUBERNETES_IMAGE"$'\nENTRYPOINT ["sleep", "infinity"]'
  podman save --quiet --multi-image-archive $ROUSE_KUBERNETES_IMAGE localhost/pause:test >"$image.partial"
  mv "$image.partial" "$image"
fi

pushd "$scratch" >/dev/null
mkdir cni
cat >cni/10-bridge.conflist <<END
{ "cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "ipMasq": true,
  "ipam": { "type": "host-local", "subnet": "10.244.0.0/24" }
}] }
END
cat >containerd.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:test"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$scratch/cni" }
containerd.runtimes.runc.runtime_type = "io.containerd.runc.v2"
containerd.runtimes.runsc.runtime_type = "io.containerd.runsc.v1"
END
in_background containerd --config containerd.toml
in_background etcd --data-dir etcd --unsafe-no-fsync

openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=node -addext subjectAltName=IP:$node -keyout key.pem -out cert.pem 2>/dev/null
token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >tokens.csv
write_kubeconfig() {
  kubectl config --kubeconfig "$1" set-cluster test --server https://$node --certificate-authority cert.pem --embed-certs
  kubectl config --kubeconfig "$1" set-credentials test --token "$2"
  kubectl config --kubeconfig "$1" set-context test --cluster test --user test
  kubectl config --kubeconfig "$1" use-context test
} >/dev/null
write_kubeconfig admin.conf "$token"
in_background kube-apiserver --etcd-servers http://127.0.0.1:2379 --secure-port 443 --advertise-address $node \
  --tls-cert-file cert.pem --tls-private-key-file key.pem --token-auth-file tokens.csv --authorization-mode RBAC \
  --service-account-{signing-,}key-file=key.pem --service-account-issuer https://$node \
  --service-cluster-ip-range 10.96.0.0/24
wait_until kubectl get --raw /readyz
in_background kube-controller-manager --kubeconfig admin.conf --leader-elect=false --root-ca-file cert.pem \
  --flex-volume-plugin-dir plugins
in_background kube-scheduler --kubeconfig admin.conf --leader-elect=false

wait_until ctr version
ctr --namespace k8s.io images import "$image" >/dev/null
# The kubelet insists on these values. It gets them from plain files.
for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do
  echo "${setting#*=}" >"sysctl-${setting##*/}"
  mount --bind "sysctl-${setting##*/}" "/proc/sys/${setting%=*}"
done
cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
featureGates: { KubeletInUserNamespace: true }
evictionHard: { nodefs.available: 1% }
imageGCHighThresholdPercent: 100
volumePluginDir: $scratch/plugins
END
in_background kubelet --config kubelet.yaml --kubeconfig admin.conf --hostname-override node --node-ip $node

volume() {
  echo "--- { apiVersion: v1, kind: PersistentVolume, metadata: { name: disk-$1 }, spec: { capacity: { storage: 256Gi },
    accessModes: [ReadWriteOnce, ReadWriteMany], hostPath: { path: $scratch/disk/volumes/$1 } } }" | sed 's/^--- /---\n/'
  mkdir -p -m 777 "disk/volumes/$1"
}
for number in {1..80}; do volume "$number"; done | kubectl create --filename - >/dev/null

# The tests get the rights that the chart gives the hub, and no more.
helm install rouse "$here/../../deploy/helm/rouse" --set web.replicas=0,worker.replicas=0,image=localhost/rouse \
  --set url=http://127.0.0.1,objectStore.claimName=objects,machines.image=$ROUSE_KUBERNETES_IMAGE >/dev/null
write_kubeconfig hub.conf "$(kubectl create token rouse --duration 6h)"
wait_until kubectl wait --for condition=Ready node/node --timeout 0
wait_until kubectl get serviceaccount default --namespace rouse-machines
export ADMIN_KUBECONFIG=$KUBECONFIG KUBECONFIG=$scratch/hub.conf
popd >/dev/null
