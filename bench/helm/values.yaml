count: 1
replicas: 2
registry: quay.io/corp
tag: 1.2.3
logLevel: info
resources:
  requests: { cpu: 100m, memory: 128Mi }
  limits: { memory: 256Mi }
