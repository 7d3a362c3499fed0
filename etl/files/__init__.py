"""Reading tables as people save them, and writing tables that Excel opens."""
