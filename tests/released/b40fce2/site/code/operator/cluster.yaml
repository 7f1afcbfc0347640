apiVersion: containerservice.azure.com/v1api20240402preview
kind: ManagedCluster
metadata:
  name: shop
spec:
  networkProfile:
    networkPlugin: kubenet
