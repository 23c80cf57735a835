apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: kiln.v1.1.0
spec:
  displayName: Kiln
  version: 1.1.0
  installModes:
    - { type: AllNamespaces, supported: true }
  customresourcedefinitions:
    owned:
      - { name: firings.pottery.example, version: v1, kind: Firing }
    required:
      - { name: recipes.pottery.example, version: v1, kind: Recipe }
  install:
    strategy: deployment
    spec:
      clusterPermissions:
        - serviceAccountName: kiln
          rules:
            - { apiGroups: [pottery.example], resources: [firings, recipes], verbs: [get, list, watch, update] }
      deployments:
        - name: kiln
          spec:
            selector:
              matchLabels: { app: kiln }
            template:
              metadata:
                labels: { app: kiln }
              spec:
                serviceAccountName: kiln
                containers:
                  - { name: manager, image: 'registry.example/pottery/kiln:1.1.0' }
