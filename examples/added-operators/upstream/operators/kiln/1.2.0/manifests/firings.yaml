apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: firings.pottery.example
spec:
  group: pottery.example
  scope: Namespaced
  names: { kind: Firing, plural: firings }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: One load of the kiln.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [maxTemperature]
              properties:
                maxTemperature: { description: In degrees Celsius., type: integer, maximum: 1400 }
                atmosphere: { type: string, enum: [Oxidising, Reducing], default: Oxidising }
                recipe: { description: The name of a Recipe., type: string }
                soakMinutes: { description: How long the top temperature is held., type: integer }
