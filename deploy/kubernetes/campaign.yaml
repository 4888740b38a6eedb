# A campaign in eight shards. To change that, change completions and --shard together.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: planfuzz
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: planfuzz
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 5
  # Two pods must never write one shard's folder at once.
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      # A pod that was evicted resumes, and uses up no retry.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      # A bad flag is as bad for every shard.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
      # --fail-on was met, and would be again.
      - action: FailIndex
        onExitCodes: {operator: In, values: [1]}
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
          image: planfuzz # the one that you built from ../Containerfile and pushed
          args:
            - --seed=1
            - --cases=100000
            - --jobs=2
            - --resume
            - --shard=$(JOB_COMPLETION_INDEX)/8
            - --out=/results/shards/$(JOB_COMPLETION_INDEX)
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: planfuzz}
