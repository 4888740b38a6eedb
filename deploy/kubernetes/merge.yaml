# Joins the shards of campaign.yaml. Apply it once that Job has ended.
apiVersion: batch/v1
kind: Job
metadata:
  name: planfuzz-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: fuzzer
          image: planfuzz # the same as in campaign.yaml
          command: [sh, -c, exec fuzzer merge --out /results/merged /results/shards/*]
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: planfuzz}
