# All that Paddock needs, in one namespace. Give it a namespace of its own: whoever may create pods
# in a namespace can read its secrets.
#
#   kubectl apply --namespace agents --filename role.yaml
#   kubectl create rolebinding paddock --namespace agents --role paddock --user YOUR_NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: paddock
rules:
  # A run's pod belongs to a job, so that the cluster deletes it if Paddock cannot.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, list, patch, delete]
  # The probe's listener is a pod without a job.
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, list, delete]
  # Commands, and the connection that keeps the pod alive. A WebSocket needs both verbs.
  - apiGroups: [""]
    resources: [pods/exec, pods/attach]
    verbs: [get, create]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create, list, patch]
