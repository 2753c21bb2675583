# The server, with its database on a volume. docs/operation.md says how to make the two secrets.
apiVersion: v1
kind: Service
metadata:
  name: scevtrack
spec:
  selector: {app.kubernetes.io/name: scevtrack-server}
  ports:
    - {name: grpc, port: 50151}
    - {name: https, port: 50152}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: scevtrack
spec:
  # SQLite needs a volume that one machine mounts, so never a network file system.
  replicas: 1
  serviceName: scevtrack
  selector:
    matchLabels: {app.kubernetes.io/name: scevtrack-server}
  template:
    metadata:
      labels: {app.kubernetes.io/name: scevtrack-server}
    spec:
      automountServiceAccountToken: false
      # The service's variables would start with SCEVTRACK_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: scevtrack
          args:
            - serve
            - --listen=0.0.0.0:50151
            - --http=0.0.0.0:50152
            - --tls-cert=/etc/scevtrack/tls/tls.crt
            - --tls-key=/etc/scevtrack/tls/tls.key
            - --token-file=/etc/scevtrack/tokens/server
            - --jobs=1
          ports:
            - {name: grpc, containerPort: 50151}
            - {name: https, containerPort: 50152}
          # The page holds no data and needs no token. It is served once the database is open.
          startupProbe:
            httpGet: &page
              scheme: HTTPS
              port: https
              path: /
              httpHeaders: [{name: Host, value: localhost}]
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe: {httpGet: *page, timeoutSeconds: 5}
          livenessProbe: {httpGet: *page, timeoutSeconds: 10, failureThreshold: 6}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 12Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/scevtrack}
            - {name: scratch, mountPath: /tmp}
            - {name: tls, mountPath: /etc/scevtrack/tls, readOnly: true}
            - {name: tokens, mountPath: /etc/scevtrack/tokens, readOnly: true}
      volumes:
        - {name: scratch, emptyDir: {}}
        - name: tls
          secret: {secretName: scevtrack-tls, defaultMode: 288} # 0440
        - name: tokens
          secret:
            secretName: scevtrack-tokens
            defaultMode: 288
            items: [{key: server, path: server}]
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
