# aztrack: waive api-retired owner=@platform expires=2027-06-30 reason="The pool is being rebuilt"
resource "azapi_resource" "pool" {
  type      = "Microsoft.ContainerService/managedClusters/agentPools@2024-02-02-preview"
  name      = "pool"
  parent_id = "cluster"
  body      = { properties = { count = 1 } }
}

module "network" {
  source = "git::https://git.example.com/network.git?ref=v1.0.0"
}
