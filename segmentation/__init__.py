"""From customer attributes to named segments. Nothing here touches a file or a database."""
