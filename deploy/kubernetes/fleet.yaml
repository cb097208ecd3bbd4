# The hosts. They need Agones with counters, in a namespace where it may run game servers, and the database's URL:
#
#   kubectl create secret generic tickhost-database --from-literal=url=postgres://USER:PASSWORD@HOST/DATABASE
#   kubectl apply -f deploy/kubernetes
#
# The first host prints the operator's token, once: kubectl logs -l app=tickhost -c tickhost --tail=-1
#
# Players connect to the nodes, so open Agones' range of ports there, for TCP and UDP.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tickhost
spec:
  # The autoscaler needs a running host to start from, and then takes over. Applying this file again sets the number
  # back, so change a live fleet with `kubectl edit` or `kubectl patch`.
  replicas: 2
  # Hosts place rooms themselves and are never Allocated, so Agones may delete any of them. One that gets SIGTERM hands
  # its rooms to the others. The priority makes the one with the most free rooms go first, which Packed would overrule.
  scheduling: Distributed
  priorities:
    - type: Counter
      key: rooms
      order: Descending
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 25%
      # The autoscaler's buffer has space for one host's rooms.
      maxUnavailable: 1
  template:
    spec:
      ports:
        # WebSocket and WebTransport share a number. It can't be 8080, which Agones' sidecar has in every pod.
        - name: players
          portPolicy: Dynamic
          protocol: TCPUDP
          containerPort: 7654
      counters:
        # The autoscaler takes a new host to have this capacity, so keep it equal to TICKHOST_CAPACITY.
        rooms:
          count: 0
          capacity: 200
      # Agones makes the liveness probe from this. A host reports every 2 seconds while its ticks make progress.
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      # By default a game server blocks node upgrades and the cluster's autoscaler.
      eviction:
        safe: Always
      template:
        metadata:
          labels:
            app: tickhost
        spec:
          # Longer than TICKHOST_DRAIN_TIMEOUT, so that a host can save what is left before it is killed.
          terminationGracePeriodSeconds: 40
          # The Services' names would turn into variables that start with TICKHOST_, like the settings.
          enableServiceLinks: false
          containers:
            - name: tickhost
              # Build the repository's Dockerfile, push it, and name it here.
              image: tickhost:0.1.0
              env:
                - name: TICKHOST_DATABASE
                  valueFrom:
                    secretKeyRef:
                      name: tickhost-database
                      key: url
                - name: TICKHOST_ADDR
                  value: 0.0.0.0:7654
                - name: TICKHOST_ADMIN_ADDR
                  value: 0.0.0.0:8081
                # A client that came over HTTPS won't follow to plain HTTP. For TLS, say https here, mount a certificate
                # for every node's address and the Service's name, and set TICKHOST_TLS_CERT and TICKHOST_TLS_KEY.
                - name: TICKHOST_PUBLIC_URL
                  value: http://{address}:{port}
                - name: TICKHOST_CAPACITY
                  value: "200"
                - name: TICKHOST_DRAIN_TIMEOUT
                  value: 25s
                # Without a CPU limit, the default would be all of the node's cores.
                - name: TICKHOST_THREADS
                  value: "2"
                - name: TICKHOST_DATA
                  value: /var/lib/tickhost
                - name: TICKHOST_LOG_FORMAT
                  value: json
              # On the admin listener, which is plain HTTP even when players have TLS.
              readinessProbe:
                httpGet:
                  path: /readyz
                  port: 8081
                periodSeconds: 2
                failureThreshold: 2
              # A CPU limit would stop the process in the middle of ticks. Measure your games, and size these with the capacity.
              resources:
                requests:
                  cpu: "2"
                  memory: 4Gi
                limits:
                  memory: 4Gi
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
                seccompProfile:
                  type: RuntimeDefault
              volumeMounts:
                # In a fleet this is only a cache.
                - name: data
                  mountPath: /var/lib/tickhost
                # Games reach the compiler's process through temporary files.
                - name: tmp
                  mountPath: /tmp
          volumes:
            - name: data
              emptyDir: {}
            - name: tmp
              emptyDir: {}
