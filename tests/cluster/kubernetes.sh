#!/usr/bin/env bash
# Has a real API server, on loopback, validate the manifests. No pod runs. Needs etcd, kube-apiserver
# and kubectl, which conda-forge has in etcd, kubernetes-server and kubernetes-client.
set -euo pipefail
manifests=$(realpath "$(dirname "$0")/../../deploy/kubernetes")
work=$(mktemp -d)
started=()
trap 'kill -KILL "${started[@]}"; wait; rm -r "$work"' EXIT
cd "$work"

openssl genrsa -out account.key 2048
token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >tokens.csv
etcd --listen-client-urls http://127.0.0.1:12379 --advertise-client-urls http://127.0.0.1:12379 \
  --listen-peer-urls http://127.0.0.1:12380 2>etcd.log &
started+=($!)
kube-apiserver --etcd-servers http://127.0.0.1:12379 --bind-address 127.0.0.1 --secure-port 16443 \
  --advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir . \
  --token-auth-file tokens.csv --service-cluster-ip-range 10.0.0.0/24 \
  --service-account-issuer test --service-account-key-file account.key \
  --service-account-signing-key-file account.key 2>apiserver.log &
started+=($!)

kube() {
  HOME=$work NO_PROXY=127.0.0.1 kubectl --server https://127.0.0.1:16443 --token "$token" \
    --certificate-authority apiserver.crt --warnings-as-errors --namespace test "$@"
}
for _ in {1..120}; do
  ! kube get --raw /readyz 2>/dev/null || break
  sleep 0.5
done
kube create namespace test
kube label namespace test pod-security.kubernetes.io/{enforce,warn}=restricted
kube create --validate=strict -f "$manifests"
