identity: {id: channel.id, aliases: channel.aliases}
node:
  name: channel.title
  bio: channel.description
  followers: channel.subscribers
  country: channel.country
  created_at: {field: channel.created_at, as: time}
  video_count: {field: channel.video_count, as: integer}
  view_count: {field: channel.view_count, as: integer}
  guessed_from: channel.guessed_from
  subscriptions_public: subscriptions_public
accounts:
  each: others
  id: id
  properties: {name: title, bio: description}
messages:
  each: videos
  id: id
  urls: description
  properties:
    title: title
    text: text
    published_at: published_at
    language: language
    views: views
    likes: {field: likes, as: integer}
    comments: {field: comments, as: integer}
    hashtags: hashtags
    tags: tags
edges:
  - target: {field: channel.description, as: url, type: profile_link}
  - target: {field: featured, type: feature}
  - target: {field: subscriptions, type: follow}
  - each: videos
    source: {field: id, as: message}
    target: {field: links, as: url, type: link}
