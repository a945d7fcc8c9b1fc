RETURN EXISTS { (:Message) } AS has_messages, EXISTS { (:Actor) } AS has_actors
