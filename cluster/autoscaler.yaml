# ray up cluster/autoscaler.yaml, on AWS. Set the image, and create both instance profiles with rights to the buckets.
# The head's must also start and stop instances, and pass the workers' role (iam:PassRole).
# GPU nodes start on demand, so give jobs --set runtime.device=cuda --set runtime.wait_minutes=30.
# Ray's security group opens SSH alone, so reach the dashboard with `ray dashboard cluster/autoscaler.yaml`.
cluster_name: endorsum
auth_mode: token
max_workers: 8
idle_timeout_minutes: 2
provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false
auth:
  ssh_user: ubuntu
docker:
  image: my-registry/endorsum:0.1.0
  container_name: endorsum
head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}
    node_config:
      InstanceType: m7i.xlarge
      IamInstanceProfile: {Name: endorsum-head}
      BlockDeviceMappings: &disk
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 150}}
  readers:
    min_workers: 1
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: c7i.4xlarge
      BlockDeviceMappings: *disk
      IamInstanceProfile: &profile {Name: endorsum}
  gpus:
    min_workers: 0
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: g6e.2xlarge
      InstanceMarketOptions: {MarketType: spot}
      BlockDeviceMappings: *disk
      IamInstanceProfile: *profile
setup_commands: []
head_setup_commands: []
head_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
