# The server that hosts submitted runs, its volume, and its dashboard.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: server
spec:
  # A pool has one server, so the old pod goes before the new one starts.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: panga-server
  template:
    metadata:
      labels:
        app.kubernetes.io/name: panga-server
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        # Gives the volume to the image's user. Done on every mount, that would also open the runs'
        # private files to the group.
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: panga
          args:
            - serve
            - --data=/data
            - --max-disk=20GiB
            - --listen=0.0.0.0:9470
            - --log-format=json
          env:
            - name: PANGA_BROKER
              valueFrom:
                secretKeyRef:
                  name: broker
                  key: url
            # Whoever has the broker's password can fetch all that the dashboard shows.
            - name: PANGA_DASHBOARD_TOKEN
              valueFrom:
                secretKeyRef:
                  name: broker
                  key: password
          ports:
            - name: dashboard
              containerPort: 9470
          # Not /health: the dashboard should stay reachable to show that the broker is away.
          readinessProbe:
            tcpSocket:
              port: dashboard
          resources:
            requests:
              cpu: "2"
              memory: 4Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: server
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: server
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      # --max-disk, and room for the copies that are being fetched.
      storage: 30Gi
---
apiVersion: v1
kind: Service
metadata:
  name: dashboard
spec:
  selector:
    app.kubernetes.io/name: panga-server
  ports:
    - name: http
      port: 9470
      targetPort: dashboard
