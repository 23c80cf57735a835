apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: recipes.pottery.example
spec:
  group: pottery.example
  scope: Cluster
  names: { kind: Recipe, plural: recipes }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: A glaze that any firing may use.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [oxides]
              properties:
                oxides:
                  description: The share of each oxide, in percent.
                  type: object
                  additionalProperties: { type: integer }
