# Keeps space for more rooms. All three numbers count rooms, and a host has 200.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: tickhost
spec:
  fleetName: tickhost
  policy:
    type: Counter
    counter:
      key: rooms
      # Enough for the rooms of a host that dies, and half as many new ones. A percentage wouldn't work: Agones takes it
      # of the rooms on Allocated servers, and there are none.
      bufferSize: 300
      minCapacity: 400
      maxCapacity: 4000
