# Every night, creates rayjob.yaml for the day before. Install both with:
#   kubectl create configmap endorsum-rayjob --from-file=cluster/rayjob.yaml
#   kubectl apply -f cluster/nightly.yaml
apiVersion: batch/v1
kind: CronJob
metadata:
  name: endorsum-nightly
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 43200
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          serviceAccountName: endorsum-nightly
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile:
              type: RuntimeDefault
          initContainers:
            - name: date
              image: busybox:1.37
              command:
                - sh
                - -ec
                - sed "s/NIGHT/$(date -u -d "@$(expr "$(date +%s)" - 86400)" +%F)/g" /template/rayjob.yaml > /night/rayjob.yaml
              securityContext: &container-security
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: template, mountPath: /template}
                - {name: night, mountPath: /night}
          containers:
            - name: create
              image: rancher/kubectl:v1.34.0
              args: [apply, --cache-dir=/night/cache, --filename=/night/rayjob.yaml]
              securityContext: *container-security
              volumeMounts:
                - {name: night, mountPath: /night}
          volumes:
            - {name: template, configMap: {name: endorsum-rayjob}}
            - {name: night, emptyDir: {}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: endorsum-nightly
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: endorsum-nightly
rules:
  - apiGroups: [ray.io]
    resources: [rayjobs]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: endorsum-nightly
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: endorsum-nightly}
subjects:
  - {kind: ServiceAccount, name: endorsum-nightly}
