identity: {main: name}
accounts:
  each: node
  id: $node_name
  properties: {name: name || label, bio: bio, followers: followers}
edges:
  each: edges
  source: {field: source}
  target: {field: target, layer_field: target_layer}
  type: {field: kind}
  weight: weight
