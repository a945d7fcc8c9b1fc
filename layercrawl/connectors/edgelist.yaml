identity: {main: name}
edges:
  each: edges
  source: {field: source}
  target: {field: target, layer_field: target_layer}
  type: {field: kind}
  weight: weight
