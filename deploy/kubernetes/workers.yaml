# Workers, which end once the server has had nothing for them for a minute: kubectl create -f workers.yaml
apiVersion: batch/v1
kind: Job
metadata:
  generateName: scevtrack-workers-
spec:
  parallelism: 8
  backoffLimit: 16
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels: {app.kubernetes.io/name: scevtrack-worker}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: scevtrack
          args:
            - worker
            - --server=scevtrack:50151
            - --ca=/etc/scevtrack/tls/ca.crt
            - --token-file=/etc/scevtrack/tokens/worker
            - --engine=native
            - --jobs=4
            - --exit-when-idle=60
          # The limit is above that of --memory-limit, so that a worker can say which module passed it.
          resources:
            requests: {cpu: "4", memory: 1Gi}
            limits: {memory: 10Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/lib/scevtrack}
            - {name: tls, mountPath: /etc/scevtrack/tls, readOnly: true}
            - {name: tokens, mountPath: /etc/scevtrack/tokens, readOnly: true}
      volumes:
        - {name: cache, emptyDir: {}}
        - name: tls
          secret:
            secretName: scevtrack-tls
            items: [{key: ca.crt, path: ca.crt}]
        - name: tokens
          secret:
            secretName: scevtrack-tokens
            defaultMode: 288 # 0440
            items: [{key: worker, path: worker}]
