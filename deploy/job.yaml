# One evaluation as an Indexed Job of 8 shards, for Kubernetes 1.33 or later. See docs/cluster.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: skillslate-runs
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: skillslate
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 3
  podReplacementPolicy: Failed # a shard's folder is locked until its last pod has gone
  podFailurePolicy:
    rules:
      - action: Ignore # an evicted shard starts again, and resumes
        onPodConditions:
          - {type: DisruptionTarget, status: "True"}
      - action: FailIndex # bad input, errors or a spent budget, which starting again would spend again
        onExitCodes: {containerName: harness, operator: In, values: [2, 3]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: harness
          image: registry.example.com/skillslate:1 # made from deploy/Dockerfile
          args: [eval, --shard=auto, --out=/runs/eval, --protocol=385, "--policy=builtin:skillgate"]
          env:
            - {name: SHARD_COUNT, value: "8"} # the same as completions
            - name: OPENAI_API_KEY
              valueFrom:
                secretKeyRef: {name: skillslate, key: api-key, optional: true}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: runs, mountPath: /runs}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: runs
          persistentVolumeClaim: {claimName: skillslate-runs}
        - name: scratch
          emptyDir: {}
