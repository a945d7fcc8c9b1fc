identity: {id: profile.channel_id, main: profile.username}
node:
  name: profile.title
  bio: profile.description
  followers: profile.followers
  account_type: profile.type
  verified: profile.verified
  urls: profile.links
  photo_count: profile.counters.photos
  video_count: profile.counters.videos
  file_count: profile.counters.files
  link_count: profile.counters.links
messages:
  - each: messages
    id: {field: id, as: message}
    members: album_ids
    urls: all_links
    properties:
      text: text
      published_at: time
      views: views
      hashtags: hashtags
      signature: signature
      edited: edited
      service: service
      forwarded: forwarded
      forwarded_from_name: forwarded_from_name
      link_preview: link_preview
      media: media
      poll: poll
      reactions: reactions
  # A forward shows its original's text, so that filters can judge the original before it is fetched.
  - each: forwards
    id: {field: forwarded_from, as: url}
    stub: true
    urls: all_links
    properties: {text: text, hashtags: hashtags}
edges:
  - target: {field: profile.links, as: url, type: profile_link}
  - each: messages
    source: {field: id, as: message}
    target:
      - {field: forwarded_from, as: url, type: forward}
      - {field: reply_to, as: url, type: reply}
  - each: own_posts
    source: {field: id, as: message}
    target:
      - {field: mentions, as: url, type: mention}
      - {field: links, as: url, type: link}
  - each: forwards
    source: {field: id, as: message}
    target: {field: all_links, as: url, type: forwarded_link}
  - each: forwards
    source: {field: original, as: url}
    target:
      - {field: mentions, as: url, type: mention}
      - {field: links, as: url, type: link}
