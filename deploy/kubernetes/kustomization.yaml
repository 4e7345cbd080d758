apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kube-system
resources: [gpuward.yaml]
configMapGenerator:
  - name: gpuward
    files: [config.toml, gpuward-monitor.json]
