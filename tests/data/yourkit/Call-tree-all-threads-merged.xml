<?xml version="1.0" encoding="UTF-8"?>
<view description="Call tree (all threads merged)">
  <node call_tree="&lt;All threads&gt;" time_ms="13700" samples="685">
    <node call_tree="java.lang.Thread.run()" time_ms="13700" samples="685">
      <node call_tree="Thread.java:840 org.example.PageRank.compute(Vertex, Iterable)" time_ms="12500" samples="625">
        <node call_tree="PageRank.java:41 org.example.PageRank.sum(Iterable)" time_ms="9000" samples="450"/>
        <node call_tree="PageRank.java:47 org.example.PageRank.sum(Iterable)" time_ms="2999.5" samples="150"/>
        <node call_tree="PageRank.java:52" time_ms="500.5" samples="25"/>
      </node>
      <node call_tree="&lt;...&gt; java.net.SocketInputStream.socketRead0(FileDescriptor, byte[], int)" time_ms="1200" samples="60"/>
    </node>
  </node>
</view>
