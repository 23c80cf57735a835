apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: glaze.v0.4.0
spec:
  displayName: Glaze
  version: 0.4.0
  installModes:
    - { type: AllNamespaces, supported: true }
  customresourcedefinitions:
    owned:
      - { name: recipes.pottery.example, version: v1, kind: Recipe }
  install:
    strategy: deployment
    spec:
      clusterPermissions:
        - serviceAccountName: glaze
          rules:
            - { apiGroups: [pottery.example], resources: [recipes], verbs: [get, list, watch, update] }
      deployments:
        - name: glaze
          spec:
            selector:
              matchLabels: { app: glaze }
            template:
              metadata:
                labels: { app: glaze }
              spec:
                serviceAccountName: glaze
                containers:
                  - { name: manager, image: 'registry.example/pottery/glaze:0.4.0' }
