apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      tolerations: [] # the server drops this
      containers:
        - name: web
          image: nginx:1.29
          envFrom:
            - secretRef: {name: db}
          resources:
            requests:
              cpu: 1000m # the server respells this as 1
---
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
stringData:
  PASSWORD: only-an-example
