# JSON Schemas for the part of Agones' resources that the manifests use, by kind. They are this project's reading of
# Agones' CRDs, not the CRDs: a field that is missing here may be valid. Kubernetes' own schema checks `metadata`
# and the pod template.
Fleet:
  additionalProperties: false
  required: [apiVersion, metadata, spec]
  properties:
    apiVersion: { const: agones.dev/v1 }
    kind: true
    metadata: true
    spec:
      type: object
      additionalProperties: false
      required: [template]
      properties:
        replicas: &natural { type: integer, minimum: 0 }
        scheduling: { enum: [Packed, Distributed] }
        priorities:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              type: { enum: [Counter, List] }
              key: { type: string }
              order: { enum: [Ascending, Descending] }
        strategy:
          type: object
          additionalProperties: false
          properties:
            type: { enum: [Recreate, RollingUpdate] }
            rollingUpdate:
              type: object
              additionalProperties: false
              properties:
                maxSurge: &share { type: [integer, string], minimum: 1, pattern: "^[1-9][0-9]?%$" }
                maxUnavailable: *share
        template:
          type: object
          additionalProperties: false
          required: [spec]
          properties:
            spec:
              type: object
              additionalProperties: false
              required: [template]
              properties:
                ports:
                  type: array
                  items:
                    type: object
                    additionalProperties: false
                    properties:
                      name: { type: string }
                      portPolicy: { enum: [Dynamic, Static, Passthrough] }
                      protocol: { enum: [UDP, TCP, TCPUDP] }
                      containerPort: { type: integer, minimum: 1, maximum: 65535 }
                counters:
                  type: object
                  additionalProperties:
                    type: object
                    additionalProperties: false
                    properties: { count: *natural, capacity: *natural }
                health:
                  type: object
                  additionalProperties: false
                  properties:
                    initialDelaySeconds: *natural
                    periodSeconds: *natural
                    failureThreshold: &positive { type: integer, minimum: 1 }
                eviction:
                  type: object
                  additionalProperties: false
                  properties:
                    safe: { enum: [Always, OnUpgrade, Never] }
                template: { type: object, required: [spec] }

FleetAutoscaler:
  additionalProperties: false
  required: [apiVersion, metadata, spec]
  properties:
    apiVersion: { const: autoscaling.agones.dev/v1 }
    kind: true
    metadata: true
    spec:
      type: object
      additionalProperties: false
      required: [fleetName, policy]
      properties:
        fleetName: { type: string }
        policy:
          type: object
          additionalProperties: false
          required: [type, counter]
          properties:
            type: { const: Counter }
            counter:
              type: object
              additionalProperties: false
              required: [key, bufferSize, maxCapacity]
              properties:
                key: { type: string }
                bufferSize: *share
                minCapacity: *natural
                maxCapacity: *positive
