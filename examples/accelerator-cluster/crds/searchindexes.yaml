apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: searchindexes.search.example.com
spec:
  group: search.example.com
  scope: Namespaced
  names:
    kind: SearchIndex
    plural: searchindexes
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: An index that the search operator builds and serves.
          type: object
          properties:
            spec:
              type: object
              required: [shards]
              properties:
                shards:
                  type: integer
                  minimum: 1
                accelerator:
                  type: string
                  enum: [none, gpu]
                  default: none
            status:
              type: object
              properties:
                readyShards:
                  type: integer
