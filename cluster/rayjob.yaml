# One night on KubeRay: a head, CPU nodes that read, and GPU nodes that exist only while there is work for them.
# Set the image and the buckets, and create both service accounts with a cloud role that may use those.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: endorsum-NIGHT
spec:
  entrypoint: >-
    python jobs/summarize.py s3://my-crawl/NIGHT s3://my-news/nights/NIGHT
    --previous s3://my-news/nights --set runtime.device=cuda --set runtime.wait_minutes=30
  submissionMode: HTTPMode
  backoffLimit: 2 # each try resumes the one before
  activeDeadlineSeconds: 21600
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions:
      mode: token
    enableInTreeAutoscaling: true
    autoscalerOptions:
      idleTimeoutSeconds: 60
      securityContext: &container-security
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
    headGroupSpec:
      serviceType: ClusterIP
      enableIngress: false
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          serviceAccountName: endorsum-head # KubeRay lets it create pods, so the workers have another
          securityContext: &pod-security
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: head
              image: &image my-registry/endorsum:0.1.0
              securityContext: *container-security
              resources:
                limits: {cpu: "4", memory: 16Gi}
    workerGroupSpecs:
      - groupName: readers
        replicas: 1
        minReplicas: 1
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            serviceAccountName: endorsum
            securityContext: *pod-security
            containers:
              - name: reader
                image: *image
                securityContext: *container-security
                resources:
                  limits: {cpu: "16", memory: 32Gi}
      - groupName: gpus
        replicas: 0
        minReplicas: 0
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            serviceAccountName: endorsum
            securityContext: *pod-security
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: gpu
                image: *image
                securityContext: *container-security
                resources:
                  limits: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
