param location string = resourceGroup().location

resource cluster 'Microsoft.ContainerService/managedClusters@2025-07-02-preview' = {
  name: 'aks-payments'
  location: location
  identity: {
    type: 'SystemAssigned'
  }
  properties: {
    dnsPrefix: 'payments'
    networkProfile: {
      networkPlugin: 'azure'
      kubeProxyConfig: {
        mode: 'IPVS'
      }
    }
  }
}

module queues 'br:modules.example.com/bicep/queues:1.4.0' = {
  name: 'queues'
}
