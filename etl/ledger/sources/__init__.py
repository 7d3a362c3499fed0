"""Where rows come from, and the engines that run SQL on them: files, databases and Spark."""
