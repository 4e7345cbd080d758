self-hosted-runner:
  labels:
    - mi300x
    - mi350p
