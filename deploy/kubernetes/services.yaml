# The address that players are given. Any host serves pages, and sends a client on to its room's host.
apiVersion: v1
kind: Service
metadata:
  name: tickhost
spec:
  type: LoadBalancer
  # Keeps players' own addresses, which the hosts' limits count by.
  externalTrafficPolicy: Local
  selector:
    app: tickhost
  # With TLS, make both 443.
  ports:
    - name: websocket
      protocol: TCP
      port: 80
      targetPort: 7654
    # Remove this if the load balancer can't mix protocols. A client may then wait 2 seconds before it uses a WebSocket.
    - name: webtransport
      protocol: UDP
      port: 80
      targetPort: 7654
---
# The admin API has no TLS, so it stays in the cluster. From outside: kubectl port-forward service/tickhost-admin 8081
apiVersion: v1
kind: Service
metadata:
  name: tickhost-admin
spec:
  type: ClusterIP
  selector:
    app: tickhost
  ports:
    - name: admin
      protocol: TCP
      port: 8081
      targetPort: 8081
