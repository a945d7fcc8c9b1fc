RETURN COLLECT {
         MATCH (account:Account {layer: $layer}) WHERE account.state IN $states AND account.rejected IS NULL
         RETURN account.key ORDER BY account._turn, account.key
       } AS accounts,
       COLLECT { MATCH (message:Message {layer: $layer}) WHERE message.state IN $states RETURN message.key ORDER BY message.key } AS messages
